package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

type s3Client struct {
	api    *s3.Client
	http   *http.Client
	region string
	// credentials is nil for requests that are not signed.
	credentials aws.CredentialsProvider
}

// splitS3 gives the parts of s3://bucket/key. A key is taken as it is spelled, without decoding.
func splitS3(path string) (bucket, key string) {
	_, rest, _ := strings.Cut(path, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key
}

// loadS3 reads the AWS_ variables and files, as the AWS command line does.
func loadS3(ctx context.Context) (*s3Client, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"),
		config.WithLogger(logging.Nop{}), config.WithHTTPClient(awshttp.NewBuildableClient()))
	if err != nil {
		return nil, fmt.Errorf("the AWS settings cannot be used: %w", err)
	}
	c := &s3Client{region: settings.Region, credentials: settings.Credentials}
	if slices.Contains([]string{"1", "true", "yes"}, strings.ToLower(os.Getenv("AWS_NO_SIGN_REQUEST"))) {
		c.credentials = nil
	}
	transport := settings.HTTPClient.(*awshttp.BuildableClient).GetTransport() // It has AWS_CA_BUNDLE's roots.
	tune(transport)
	c.http = &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c.api = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.HTTPClient, o.Credentials, o.UsePathStyle = c.http, c.credentials, o.BaseEndpoint != nil
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired // A range has none.
	})
	return c, nil
}

// s3For gives a client that is ready to send a request for a path.
func (c *Client) s3For(ctx context.Context, path string) (_ *s3Client, err error) {
	if bucket, _ := splitS3(path); bucket == "" || strings.ContainsAny(bucket, ":@*?[ ") {
		return nil, errors.New("write it as s3://BUCKET/KEY; " +
			"the endpoint and the credentials come from the AWS_ variables and files")
	}
	c.s3Mu.Lock()
	if c.s3 == nil {
		c.s3, err = loadS3(ctx)
	}
	client := c.s3
	c.s3Mu.Unlock()
	if err == nil {
		err = client.checkCredentials(ctx)
	}
	if err == nil {
		sent(ctx)
	}
	return client, err
}

// checkCredentials costs nothing while the library's cache has valid ones.
func (c *s3Client) checkCredentials(ctx context.Context) error {
	if c.credentials == nil {
		return nil
	}
	_, err := c.credentials.Retrieve(ctx)
	switch _, isProcess := errors.AsType[*processcreds.ProviderError](err); {
	case err == nil:
		return nil
	case aws.IsCredentialsProvider(c.credentials, (*ec2rolecreds.Provider)(nil)): // That is the last resort.
		return errors.New("no AWS credentials were found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and " +
			"AWS_SECRET_ACCESS_KEY, or for a public bucket AWS_NO_SIGN_REQUEST=true")
	case isProcess: // The library's message quotes what the process printed.
		return errors.New("the credential_process of the AWS profile gave no credentials")
	}
	return fmt.Errorf("the AWS credentials cannot be had: %w", err)
}

// explain turns the library's error into one that says what to do.
func (c *s3Client) explain(err error) error {
	answered, is := errors.AsType[*smithyhttp.ResponseError](err)
	if _, unsent := errors.AsType[*smithyhttp.RequestSendError](err); unsent {
		return &broken{err}
	} else if !is {
		return err
	}
	if answered.HTTPStatusCode() < http.StatusMultipleChoices { // The body was cut short.
		return &broken{answered.Err}
	}
	r, code := newRefusal(answered.Response.Response), ""
	if described, has := errors.AsType[smithy.APIError](err); has {
		code = described.ErrorCode()
	}
	region := answered.Response.Header.Get("X-Amz-Bucket-Region")
	switch {
	case region != "" && region != c.region && r.status <= http.StatusBadRequest:
		r.message = fmt.Sprintf("the bucket is in the region %s, not %s; set AWS_REGION=%[1]s", region, c.region)
	case code == "PermanentRedirect" || code == "AuthorizationHeaderMalformed" ||
		code == "IllegalLocationConstraintException":
		r.message = fmt.Sprintf("the bucket is not in the region %s; set AWS_REGION to its own", c.region)
	case code == "InvalidAccessKeyId" || code == "SignatureDoesNotMatch" || code == "InvalidToken":
		r.message = "the server does not accept the AWS credentials (" + code + ")"
	case code == "ExpiredToken":
		r.message = "the AWS credentials have expired; renew them"
	case code == "NoSuchBucket":
		r.message = "there is no such bucket"
	case r.status == http.StatusNotFound:
		return errNoSuchKey
	case code == "AccessDenied" || r.isDenial() && code == "Forbidden":
		r.message = "access is denied; reading needs s3:GetObject, and finding files needs s3:ListBucket"
	default:
		r.message, r.again = r.message+" ("+code+")", r.again || code == "RequestTimeout"
	}
	return r
}

// versionOf spells an ETag as a header does. Some servers leave out the quotes in a listing.
func versionOf(tag *string) Version {
	if bare := strings.Trim(aws.ToString(tag), `"`); bare != "" {
		return Version{tag: `"` + bare + `"`}
	}
	return Version{}
}

func (c *Client) getS3(ctx context.Context, path, span, tag string) (answer, error) {
	client, err := c.s3For(ctx, path)
	if err != nil {
		return answer{}, err
	}
	bucket, key := splitS3(path)
	input := &s3.GetObjectInput{Bucket: &bucket, Key: &key, Range: &span}
	if tag != "" {
		input.IfMatch = &tag
	}
	output, err := client.api.GetObject(ctx, input)
	if err != nil {
		return answer{}, client.explain(err)
	}
	a := answer{body: output.Body}
	a.Info = Info{Path: path, Modified: aws.ToTime(output.LastModified), Version: versionOf(output.ETag)}
	err = a.locate(aws.ToString(output.ContentRange), *cmp.Or(output.ContentLength, aws.Int64(-1)))
	return a, err
}

// pages lists the keys that begin with a prefix, which is a URL, until visit returns false.
// Input has the request's other settings.
func (c *Client) pages(ctx context.Context, prefix string, input s3.ListObjectsV2Input, visit func([]Info) bool) error {
	if IsHTTP(prefix) {
		return CannotRead(prefix, errors.New("an HTTP URL is one file, and cannot be listed"))
	}
	bucket, key := splitS3(prefix)
	root := strings.TrimSuffix(prefix, key)
	input.Bucket, input.Prefix = &bucket, &key
	for {
		var page *s3.ListObjectsV2Output
		err := c.request(ctx, prefix, func(ctx context.Context, _ func(int)) error {
			client, err := c.s3For(ctx, prefix)
			if err != nil {
				return err
			}
			if page, err = client.api.ListObjectsV2(ctx, &input); err != nil {
				return client.explain(err)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if !visit(describePage(root, page)) || !aws.ToBool(page.IsTruncated) {
			return nil
		}
		if next := aws.ToString(page.NextContinuationToken); next == "" || next == aws.ToString(input.ContinuationToken) {
			return CannotRead(prefix, errors.New("the server cut its listing short, and gave no way to go on"))
		}
		input.ContinuationToken = page.NextContinuationToken
	}
}

// describePage takes a key that ends in a slash for a folder, which is what such a key marks.
func describePage(root string, page *s3.ListObjectsV2Output) (infos []Info) {
	for _, o := range page.Contents {
		path, isFolder := strings.CutSuffix(root+aws.ToString(o.Key), "/")
		infos = append(infos, Info{
			Path: path, IsFolder: isFolder, Size: aws.ToInt64(o.Size),
			Modified: aws.ToTime(o.LastModified), Version: versionOf(o.ETag),
		})
	}
	for _, folder := range page.CommonPrefixes {
		infos = append(infos, Info{Path: strings.TrimSuffix(root+aws.ToString(folder.Prefix), "/"), IsFolder: true})
	}
	return infos
}

// hasKeys reports whether a folder exists. A bucket does, even when it is empty.
func (c *Client) hasKeys(ctx context.Context, folder string) (has bool, err error) {
	_, key := splitS3(folder)
	err = c.pages(ctx, Join(folder), s3.ListObjectsV2Input{MaxKeys: aws.Int32(1)}, func(page []Info) bool {
		has = len(page) > 0 || key == ""
		return !has
	})
	return has, err
}

// List implements Store.
func (c *Client) List(ctx context.Context, folder string) ([]Info, error) {
	return c.ListAfter(ctx, folder, "")
}

// ListAfter implements Seeker.
func (c *Client) ListAfter(ctx context.Context, folder, name string) (infos []Info, _ error) {
	if !IsURL(folder) {
		return Local.List(ctx, folder)
	}
	prefix := Join(folder)
	_, key := splitS3(prefix)
	input := s3.ListObjectsV2Input{Delimiter: aws.String("/")}
	if name != "" {
		input.StartAfter = aws.String(key + name)
	}
	err := c.pages(ctx, prefix, input, func(page []Info) bool {
		infos = append(infos, page...)
		return true
	})
	if err == nil && len(infos) == 0 && key != "" && name == "" {
		err = CannotRead(folder, errNoSuchKey)
	}
	slices.SortFunc(infos, func(a, b Info) int { return strings.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(infos, func(info Info) bool { return info.Path+"/" == prefix }), err
}

// Walk gives the objects whose URLs begin with a prefix, at any depth, a page at a time, until visit returns false.
// It takes one request for a thousand objects, however many folders they are in.
func (c *Client) Walk(ctx context.Context, prefix string, visit func(page []Info) bool) error {
	return c.pages(ctx, prefix, s3.ListObjectsV2Input{}, visit)
}
